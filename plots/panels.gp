# Wall time against the number of streams, in a panel for each length. It is narrow, to fit a phone.
#   $lines   a block a panel: streams, wall, its low and high, serial, ideal, ideal with the time lost
#            to launching, and predicted wall
#   panel_count, all_count, and by panel: names, gains, units, unit_us, tops

columns = panel_count > 1 ? 2 : 1
rows = (panel_count + 1) / 2
beside = predicted_for ne ''
stats [*:*][*:*] $lines using (($2 - $7) / $2) nooutput
other_losses = STATS_max > 0.02
stats [*:*][*:*] $lines using 1 nooutput
most = STATS_max

width = 620
head = 130 + 19 * (other_losses || beside)
row_height = columns > 1 ? 215 : 330
height = head + row_height * rows + 20
from_top(pixels) = 1 - real(pixels) / height
shown = panel_count < all_count ? sprintf(' (%d of %d settings)', panel_count, all_count) : ''
fitted(text) = strlen(text) > 66 / columns ? text[1 : 66 / columns - 3].'...' : text

launching = 0xF5C26B
elsewhere = 0xCFCFCF
set style fill solid noborder
unset grid

# A multiplot cannot be drawn again with replot, so it is drawn once for each format.
do for [format = 1:2] {
    eval(format == 1 ? draw_svg : open_png)
    set multiplot

    # The heading and the key, around a plot of nothing. A loop here must not be named i, or gnuplot 6
    # loses the i of the panels below.
    unset border; unset tics; unset title; unset xlabel
    set margins 0, 0, 0, 0
    set label 1 heading('Wall time against streams'.shown) at screen 0.02, from_top(16) left
    set key at screen 0.01, from_top(66) left top horizontal maxcols 2 samplen 2 spacing 1.1
    plot [0:1][0:1] NaN notitle, \
         keyentry with linespoints linewidth 2 pointtype 7 pointsize 0.5 linecolor rgb palette[1] title source.' wall time', \
         keyentry with boxes linecolor rgb launching title 'what launching costs', \
         keyentry with lines dashtype 11 linewidth 1.6 linecolor rgb palette[4] title 'serial: on one stream', \
         keyentry with lines linewidth 1.6 linecolor rgb 'black' title 'ideal: the work, all at once', \
         for [any = 1:other_losses] keyentry with boxes linecolor rgb elsewhere title 'lost to other limits', \
         for [any = 1:beside] keyentry with points pointtype 4 linecolor rgb palette[7] title 'predicted'

    unset label 1; unset key
    set border 3 linecolor rgb grey
    set xtics nomirror out scale 0.5 textcolor rgb 'black'
    set ytics nomirror out scale 0.5 textcolor rgb 'black'
    set xrange [0 : most * 1.03]
    set xtics 0, 2.0 ** ceil(log(most > 4 ? most / 4.0 : 1) / log(2) - 1e-9) offset 0, 0.3
    do for [i = 1:panel_count] {
        top = head + row_height * ((i - 1) / columns)
        left = real((i - 1) % columns) / columns
        set lmargin at screen left + 0.115
        set rmargin at screen left + 1.0 / columns - 0.025
        set tmargin at screen from_top(top + 44)
        set bmargin at screen from_top(top + row_height - 34)
        set label 2 fitted(names[i]) at screen left + 0.02, from_top(top + 8) font 'sans-serif:Bold'
        set label 3 (source eq 'predicted' && gains[i] ne '' ? 'predicted ' : '').gains[i] at screen left + 0.02, from_top(top + 26)
        set xlabel (i > panel_count - columns ? 'streams' : '') offset 0, 0.7
        set yrange [0 : tops[i]]
        power = 10.0 ** floor(log10(tops[i] / 2))
        set ytics 0, power * (tops[i] / power > 10 ? 5 : tops[i] / power > 4.5 ? 2 : 1) format '%g '.units[i] offset 0.5, 0
        y(n) = column(n) / unit_us[i]
        plot $lines index i - 1 using 1:(y(7)):(y(2)) with filledcurves linecolor rgb elsewhere, \
             $lines index i - 1 using 1:(y(6)):(y(7)) with filledcurves linecolor rgb launching, \
             $lines index i - 1 using 1:(y(6)) with lines linewidth 1.6 linecolor rgb 'black', \
             $lines index i - 1 using 1:(y(5)) with lines dashtype 11 linewidth 1.6 linecolor rgb palette[4], \
             $lines index i - 1 using 1:(y(3)):(0):(y(4) - y(3)) with vectors nohead linecolor rgb palette[1], \
             $lines index i - 1 using 1:(y(2)) with linespoints linewidth 2 pointtype 7 pointsize 0.5 linecolor rgb palette[1], \
             for [any = 1:beside] $lines index i - 1 using 1:(y(8)) with points pointtype 4 linecolor rgb palette[7]
    }
    unset label 2; unset label 3
    unset multiplot
}
draw_png = "unset output"
