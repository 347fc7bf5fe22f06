#!/usr/bin/env bash
# Draws the README's picture from the tables of docs/performance.md:
#
#   scripts/plot-times.sh >docs/times.svg
set -euo pipefail
export LC_ALL=C

awk -F ' *\\| *' '
function seconds(cell, words) {
    gsub(/,/, "", cell)
    split(cell, words, " ")
    return words[1] * (words[2] ~ /^d/ ? 86400 : words[2] ~ /^h/ ? 3600 : 1)
}
function x(n) { return 90 + (n - 16) * 45 }
function y(time) { return 350 - 30 * (log(time) / log(10) + 2) }
function add(series, n, time) {
    points[series] = points[series] sprintf(" %d,%d", x(n), y(time))
    dots[series] = dots[series] sprintf("<circle cx=\"%d\" cy=\"%d\" r=\"4\"/>", x(n), y(time))
}
function text(left, top, anchor, words) {
    printf "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", left, top, anchor, words
}
function draw(series, colour, is_projected, name, style, top) {
    style = is_projected ? "stroke-dasharray=\"5 4\" " : ""
    top = 250 + 20 * keys++
    printf "<g stroke=\"%s\" stroke-width=\"2\" fill=\"%s\">", colour, is_projected ? "white" : colour
    printf "<polyline %sfill=\"none\" points=\"%s\"/>%s", style, points[series], dots[series]
    printf "<path %sd=\"M410 %dh24\"/></g>\n", style, top - 5
    text(440, top, "start", name)
}

/^#/ { section = $0 }
$2 !~ /^[0-9]+$/ { next }
section == "## Times" { add("timed", $2, seconds($3)) }
# Those are core times, and the others are of two cores.
section == "## Projections" { add("projected", $2, seconds($3) / 2) }
section == "## Other counters" { for (peer = 3; peer <= 5; peer++) if ($peer != "") add(peer, $2, seconds($peer)) }

END {
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 800 410\" font-family=\"sans-serif\" font-size=\"14\">"
    print "<rect width=\"800\" height=\"410\" fill=\"white\"/>"
    text(400, 24, "middle", "Time to count the N × N board, on a logarithmic scale")
    marks = split("0.01 10_ms 1 1_second 60 1_minute 3600 1_hour 86400 1_day 2592000 30_days 31557600 1_year", mark, " ")
    for (place = 1; place < marks; place += 2) {
        sub(/_/, " ", mark[place + 1])
        printf "<path stroke=\"#ddd\" d=\"M80 %dH780\"/>\n", y(mark[place])
        text(74, y(mark[place]) + 5, "end", mark[place + 1])
    }
    for (n = 16; n <= 31; n++) text(x(n), 376, "middle", n)
    text(430, 400, "middle", "N")
    print "<rect x=\"402\" y=\"232\" width=\"380\" height=\"106\" fill=\"white\"/>"
    draw("timed", "#0072b2", 0, "queens, two Zen 5 cores")
    draw("projected", "#0072b2", 1, "queens, two Zen 5 cores, projected")
    draw(3, "#d55e00", 0, "ColorSplit, two Zen 5 cores")
    draw(4, "#009e73", 0, "pnqueens, an RTX 5090, as published")
    draw(5, "#cc79a7", 0, "ColorSplit, an RTX PRO 6000, as published")
    print "</svg>"
}' "$(dirname "$0")/../docs/performance.md"
