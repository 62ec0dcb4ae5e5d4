# Speed-up against kernel length, or another swept key where there is one length.
#   $lines   a block a line: x, wall, its low and high, serial, ideal, speed-up, ideal speed-up,
#            predicted wall
#   names, line_count, x_name

set title heading('Speed-up over one stream')
set xlabel x_name
set ylabel 'serial time / wall time'
set format y '%gx'

stats [*:*][*:*] $lines using ($7 > $8 ? $7 : $8) nooutput
set yrange [0 : STATS_max * 1.08]
stats [*:*][*:*] $lines using 1 nooutput
ideal_mark = STATS_min == STATS_max ? 2 : -1

key_rows = line_count + 2
@draw_svg
plot for [i = 1:line_count] $lines index i - 1 using 1:8 with linespoints dashtype 12 linewidth 1.8 pointtype ideal_mark linecolor rgb palette[i] notitle, \
     for [i = line_count:1:-1] $lines index i - 1 using 1:7 with linespoints linewidth 2 pointtype marks[i] pointsize 0.8 linecolor rgb palette[i] title names[i], \
     keyentry with linespoints dashtype 12 linewidth 1.8 pointtype ideal_mark linecolor rgb grey title 'ideal'
