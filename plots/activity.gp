# A recording's window, from end to end.
#   $slices   a row a slice of time: its start, the percentage that was busy, and the mean number
#             of kernels running
#   unit

width = 1100
set title heading('The window, from end to end')
set xlabel 'time in the window ('.unit.')'
set ylabel 'kernels running at once, on average'
set y2label 'GPU busy'
stats $slices using 3 nooutput
set yrange [0 : (STATS_max > 1 ? STATS_max : 1) * 1.15]
set y2range [0:105]
set y2tics 0, 25, 100 nomirror format '%g%%'
set border 11
set autoscale xfix
set key samplen 1.5
set style fill solid 0.75 noborder

key_rows = 2
@draw_svg
plot $slices using 1:3 with fillsteps linecolor rgb palette[5] title 'kernels at once (left)', \
     $slices using 1:2 axes x1y2 with steps linewidth 2 linecolor rgb palette[4] title 'GPU busy (right)'
