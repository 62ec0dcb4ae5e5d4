# Where each wall time goes, along its critical path.
#   $bars   a row a point: its line, then the six edges of its five parts, in percent
#   bar_count, and the ticks of both y axes

array parts[5] = ['issuing on the host', 'waiting on the device', 'the work itself', 'slowdown from sharing', 'join and copy']
array colours[5] = [palette[2], palette[4], palette[1], palette[6], palette[3]]

width = 1100
height = 170 + 26 * (bar_count > 4 ? bar_count : 4)
set title heading('Where the wall time goes')
set xlabel 'share of the wall time'
set format x '%g%%'
set xrange [0:100]
set yrange [bar_count + 0.6 : 0.4]
set y2range [bar_count + 0.6 : 0.4]
set ytics scale 0
set y2tics scale 0
unset grid
set border 1
set key samplen 1.5
set style fill solid noborder

key_rows = 6
@draw_svg
plot for [i = 1:5] $bars using (0):1:(column(i + 1)):(column(i + 2)):($1 - 0.36):($1 + 0.36) with boxxyerror linecolor rgb colours[i] title parts[i]
