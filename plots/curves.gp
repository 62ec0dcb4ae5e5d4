# One figure against a swept key, with up to two guides in grey.
#   $lines   a block a line: x, y, then each guide's y
#   what, y_name, y_format, guides, guide_count, names, line_count, x_name, logarithmic

width = 1150
set title heading(what)
set xlabel x_name
set ylabel y_name
set format y y_format

high = 0
do for [column = 2:2 + guide_count] {
    stats [*:*][*:*] $lines using (valid(column) ? column(column) : 0) nooutput
    high = STATS_max > high ? STATS_max : high
}
set yrange [0 : (high > 0 ? high : 1) * 1.08]
if (logarithmic && high > 0) {
    set yrange [1 : high * 2]
    set logscale y
}

# A single x has no line to draw, so the guides become marks.
stats [*:*][*:*] $lines using 1 nooutput
guide_mark(g) = STATS_min == STATS_max ? 2 * g : -1

# Each line's marks are smaller than the last, so that lines which coincide all show.
key_rows = line_count + guide_count + 1
@draw_svg
plot for [i = 1:line_count] $lines index i - 1 using 1:2 with linespoints linewidth 2 pointtype marks[i] pointsize 0.6 + 0.9 * (line_count - i) / line_count linecolor rgb palette[i] title names[i], \
     for [g = 1:guide_count] $lines using 1:(column(2 + g)) with linespoints dashtype 10 + g linewidth 1.8 pointtype guide_mark(g) linecolor rgb 'black' title guides[g]
