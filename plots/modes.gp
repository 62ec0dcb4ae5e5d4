# The launch modes side by side.
#   $bars   a row a line: its number, its role and its gain
#           (roles: 0 a heading, 1 a mode, 2 the best mode, 3 gated)
#   notes (by line: its heading, or its figures), line_count, plain, and the y axis's ticks

width = 1100
height = 180 + 19 * line_count
set title heading('Ways to launch the same work')
set xlabel 'gain over '.plain
set format x '%gx'
stats $bars using 3 nooutput
set xrange [0 : STATS_max * 1.25]
set yrange [line_count + 0.7 : 0.3]
set ytics scale 0
unset grid
set arrow from 1, graph 0 to 1, graph 1 nohead dashtype (2, 3) linecolor rgb grey back
set key samplen 1.5
set style fill solid noborder

array roles[3] = ['a mode', 'the quickest', 'gated: a diagnostic only']
array colours[3] = [palette[5], palette[1], 0xBBBBBB]

key_rows = 4
@draw_svg
plot for [i = 1:3] $bars using (0):1:(0):($2 == i ? $3 : 0):($1 - 0.38):($1 + 0.38) with boxxyerror linecolor rgb colours[i] title roles[i], \
     $bars using ($3 > 1 ? $3 : 1):1:($2 > 0 ? notes[int($1)] : '') with labels left offset 0.5, 0 notitle, \
     $bars using (0):1:($2 == 0 ? notes[int($1)] : '') with labels left offset 0.5, 0 font 'sans-serif:Bold' notitle
