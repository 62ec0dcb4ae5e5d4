# Times that span many powers of ten: a bar and two marks on each rung.
#   $rungs   a row a rung: its line, its group, the bar, and the marks
#   what, groups, mark_names, rung_count, and the ticks of both y axes

width = 1200
height = 190 + 19 * (rung_count > 5 ? rung_count : 5)
set title heading(what)
set xlabel 'time, on a logarithmic scale'

low = 1
high = 1
do for [column = 3:5] {
    stats $rungs using (valid(column) && column(column) > 0 ? column(column) : 1) nooutput
    low = STATS_min < low ? STATS_min : low
    high = STATS_max > high ? STATS_max : high
}
low = low / 2
set logscale x
set xrange [low : high * 2]
set xtics ()
do for [power = -3:8] { set xtics add (time_text(10.0**power) 10.0**power) }

set yrange [rung_count + 0.7 : 0.3]
set y2range [rung_count + 0.7 : 0.3]
set ytics scale 0
set y2tics scale 0
unset grid
set grid xtics linetype 1 linecolor rgb '#e4e4e4'
set border 1
set key samplen 1.5
set style fill solid noborder
array colours[3] = [palette[5], palette[2], palette[4]]

key_rows = 5
@draw_svg
plot for [i = 1:3] $rungs using (low):1:(low):($2 == i ? $3 : low):($1 - 0.36):($1 + 0.36) with boxxyerror linecolor rgb colours[i] title groups[i], \
     for [i = 1:2] $rungs using (column(3 + i)):1 with points pointtype 5 + i pointsize 0.8 linecolor rgb 'black' title mark_names[i]
