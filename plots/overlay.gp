# Several runs together: a colour for each line, and a mark for each run.
#   $lines   a block a line: x, then each run's wall time
#   runs, run_count, names, line_count, x_name

width = 1100
height = 620 + 18 * run_count
title = "Wall time, run against run\n".caption
do for [run = 1:run_count] { title = title."\n".runs[run] }
set title title
set xlabel x_name
set ylabel 'wall time'

low = 1e99
high = 0
do for [column = 2:1 + run_count] {
    stats [*:*][*:*] $lines using (valid(column) ? column(column) : $2) nooutput
    low = STATS_min < low ? STATS_min : low
    high = STATS_max > high ? STATS_max : high
}
@time_axis
array run_marks[8] = [7, 4, 8, 12, 10, 6, 1, 2]
array dashes[2] = [1, 11]
size(run) = run == 1 ? 0.7 : 1.3

key_rows = line_count + run_count + 1
@draw_svg
plot for [i = line_count:1:-1] $lines index i - 1 using 1:2 with linespoints linewidth 2 pointtype 7 pointsize size(1) linecolor rgb palette[i] title (line_count > 1 ? names[i] : ''), \
     for [run = 2:run_count] for [i = 1:line_count] $lines index i - 1 using 1:(column(1 + run)) with linespoints dashtype 11 pointtype run_marks[run] pointsize size(run) linecolor rgb palette[i] notitle, \
     for [run = 1:run_count] keyentry with linespoints dashtype dashes[1 + (run > 1)] pointtype run_marks[run] pointsize size(run) linecolor rgb grey title 'run '.substr(runs[run], 1, 1)
