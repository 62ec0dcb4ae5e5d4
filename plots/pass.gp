# One pass of a recording as it ran, above the same pass with the first fix.
#   $bars   a row a bar: its kind, start, end and row
#   legends (one for each kind), kinds_used (a bit for each), rows, last, what, limit, unit

array colours[8] = [palette[2], 0xBBBBBB, 0xDDD9A0, palette[1], palette[6], palette[3], 0x666666, 0xC8102E]

width = 1100
height = 200 + (rows > 24 ? 18 : 26) * (rows < 5 ? 5 : rows)
set title heading(what.(limit eq '' ? '' : ' (limit: '.limit.')'))
set xlabel 'time ('.unit.')'
set xrange [0 : last * 1.005]
set yrange [rows + 0.6 : 0.4]
set ytics scale 0
unset grid
set key samplen 1.5

# The outline keeps the shortest bars visible, and parts neighbours.
set style fill solid 0.85 border

@draw_svg
plot for [i = 1:8] for [used = 1:(kinds_used >> i) & 1] $bars using ($1 == i ? $2 : NaN):4:2:3:($4 - 0.4):($4 + 0.4) with boxxyerror linecolor rgb colours[i] title legends[i]
