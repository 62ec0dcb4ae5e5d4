# One sample: the host's calls above a lane for each stream.
#   $spans   a row a span: its class, start, end, the middle of its lane, and the lane's height
#   $waits   a row an arrow: where it starts, and how far it goes along x and y
#   wait_count, classes_used (a bit for each), lane_count, bottom, what, limit, unit, kernel_name, other_name

guessed = source eq 'measured' ? ' (inferred)' : ''
array classes[10] = ['launch call', 'other CUDA call', 'host waits', 'CPU work', kernel_name, 'upload'.guessed, 'download'.guessed, 'other device work'.guessed, 'host function', other_name]
array colours[10] = [palette[2], palette[4], 0xCCCCCC, palette[8], palette[1], palette[6], palette[3], palette[10], palette[5], palette[7]]

height = lane_count > 20 ? 700 : 260 + 22 * lane_count
set title heading(what.(limit eq '' ? '' : ' (limit: '.limit.')'))
set xlabel 'time ('.unit.')'
set autoscale xfix
set offsets graph 0.005, graph 0.005, 0, 0
set yrange [bottom : 0]
set ytics scale 0
unset grid
set grid xtics linetype 1 linecolor rgb '#e4e4e4'
set key invert samplen 1.5

# The outline keeps the shortest spans visible, and parts neighbours.
set style fill solid 0.75 border

key_rows = 1 + (sum [i = 1:10] (classes_used >> i) & 1)
@draw_svg
plot for [i = 10:1:-1] for [used = 1:(classes_used >> i) & 1] $spans using ($1 == i ? $2 : NaN):4:2:3:($4 - 0.38 * $5):($4 + 0.38 * $5) with boxxyerror linecolor rgb colours[i] title classes[i], \
     for [any = 1:wait_count > 0] $waits using 1:2:3:4 with vectors head filled size screen 0.008,20 fixed linewidth 1.3 linecolor rgb 'black' title 'wait between streams'
