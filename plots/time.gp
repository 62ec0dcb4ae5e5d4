# Wall time against a swept key, where the number of streams is fixed.
#   $lines   a block a line: x, wall, its low and high, serial, ideal, speed-up, ideal speed-up,
#            predicted wall
#   names, line_count, x_name

set title heading('Wall time against '.x_name)
set xlabel x_name
set ylabel 'wall time'

stats [*:*][*:*] $lines using ($5 > $2 ? $5 : $2) nooutput
high = STATS_max
# An empty kernel's ideal time is too far below the rest to show.
stats [*:*][*:*] $lines using 2 nooutput
least_wall = STATS_min
stats [*:*][*:*] $lines using ($6 > least_wall / 20 && $6 < $2 ? $6 : $2) nooutput
low = STATS_min
beside = predicted_for ne ''
if (beside) {
    stats [*:*][*:*] $lines using (valid(9) ? $9 : $2) nooutput
    low = STATS_min < low ? STATS_min : low
    high = STATS_max > high ? STATS_max : high
}
@time_axis

# A single x has no line to draw, so the serial and ideal times become marks.
stats [*:*][*:*] $lines using 1 nooutput
lone = STATS_min == STATS_max
serial_mark = lone ? 6 : -1
ideal_mark = lone ? 2 : -1

key_rows = line_count + 5
@draw_svg
plot for [i = 1:line_count] $lines index i - 1 using 1:5 with linespoints dashtype 11 linewidth 1.4 pointtype serial_mark linecolor rgb palette[i] notitle, \
     for [i = 1:line_count] $lines index i - 1 using 1:6 with linespoints dashtype 12 linewidth 1.8 pointtype ideal_mark linecolor rgb palette[i] notitle, \
     for [i = 1:line_count] $lines index i - 1 using 1:2:3:4 with yerrorbars pointtype -1 linecolor rgb palette[i] notitle, \
     for [i = line_count:1:-1] $lines index i - 1 using 1:2 with linespoints linewidth 2 pointtype marks[i] pointsize 0.8 linecolor rgb palette[i] title names[i], \
     for [i = 1:line_count * beside] $lines index i - 1 using 1:9 with points pointtype 4 pointsize 1.6 linecolor rgb palette[i] notitle, \
     for [i = 1:beside] keyentry with points pointtype 4 pointsize 1.6 linecolor rgb grey title 'predicted', \
     keyentry with yerrorbars pointtype -1 linecolor rgb grey title 'likely range', \
     keyentry with linespoints dashtype 11 linewidth 1.4 pointtype serial_mark linecolor rgb grey title 'serial: one stream', \
     keyentry with linespoints dashtype 12 linewidth 1.8 pointtype ideal_mark linecolor rgb grey title 'ideal: the longest chain alone'
