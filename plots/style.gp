# What every graph shares. streamlab puts these before it:
#   stem             the output files' name
#   source, device   such as 'measured' and the GPU's name
#   predicted_for    the GPU of the predictions beside measured points, if there are any
#   caption          the experiment, and the keys held fixed
# A graph's script calls @draw_svg before its plot command; @draw_png follows the script.

width = 1000
height = 600
# The key stands below on the left, in so many rows, where a phone shows it without scrolling.
key_rows = 0
place_key = "if (key_rows > 0) { set key bmargin left vertical maxrows key_rows }"
whole_height = "height + 22 * key_rows"
draw_svg = "eval(place_key); set terminal svg size width,".whole_height." dynamic noenhanced font 'sans-serif,13' background 'white'; set output stem.'.svg'"
open_png = "set terminal pngcairo size width,".whole_height." noenhanced dashlength 2 font 'sans-serif,11' background 'white'; set output stem.'.png'"
draw_png = open_png."; replot; unset output"

heading(what) = what."\n".caption."\n".source.(source eq 'predicted' ? ' for ' : ' on ').device.(predicted_for eq '' ? '' : ', beside the prediction for '.predicted_for)

time_text(us) = us >= 1e6 ? sprintf('%g s', us / 1e6) : us >= 1e3 ? sprintf('%g ms', us / 1e3) : us > 0.99 ? sprintf('%g µs', us) : sprintf('%g ns', us * 1e3)

# A logarithmic y axis for times from low to high.
time_axis = "set logscale y; set yrange [low / 1.5 : high * 1.5]; set ytics (); set for [power = -2:9] for [digit in (high / low < 5 ? '1 1.5 2 3 4 5 7' : high / low < 300 ? '1 2 5' : '1')] ytics add (time_text(digit * 10.0**power) digit * 10.0**power)"

# Chosen to stay apart for colour-blind readers.
array palette[10] = [0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0x56B4E9, 0xCC79A7, 0x222222, 0x999933, 0x882255, 0x888888]
array marks[10] = [7, 5, 9, 11, 13, 7, 5, 9, 11, 13]
grey = 0x666666
set dashtype 11 (5, 4)
set dashtype 12 (1, 3)

set border 3 linecolor rgb grey
set tics nomirror out textcolor rgb 'black'
set grid ytics linetype 1 linecolor rgb '#e4e4e4'
set key Left reverse samplen 2.5 spacing 1.25
