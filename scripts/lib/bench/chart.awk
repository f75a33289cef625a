# Draws the ratios in a Markdown page's tables, such as "(1.25×)", as SVG on a logarithmic axis: a bar for the peer
# that did best in each row, and a dot for each peer. Rates are inverted, so that left always means that jrun is ahead.

function trim(text) {
    gsub(/^ +| +$/, "", text)
    return text
}

function escape(text) {
    gsub(/&/, "\\&amp;", text)
    gsub(/</, "\\&lt;", text)
    gsub(/`/, "", text)
    return text
}

function x_of(ratio) {
    if (ratio < 1 / REACH) ratio = 1 / REACH
    if (ratio > REACH) ratio = REACH
    return MIDDLE + HALF_WIDTH * log(ratio) / log(REACH)
}

function text(x, y, anchor, words) {
    return sprintf("<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n", x, y + 4, anchor, escape(words))
}

function draw_row(    i, ratio, worst, peer, dots, x) {
    worst = -1
    for (i = 3; i < NF; i++) {
        if (match($i, /\([0-9.]+×\)/)) {
            ratio = substr($i, RSTART + 1) + 0
            if ($2 ~ /\/s\)|(a|per) second/) ratio = 1 / (ratio > 0 ? ratio : 0.005)
            dots = dots sprintf("<circle cx=\"%d\" cy=\"%d\" r=\"2.5\"/>\n", x_of(ratio), y)
            if (ratio > worst) {
                worst = ratio
                peer = trim(columns[i])
            }
        }
    }
    if (worst < 0) return
    x = x_of(worst)
    rows = rows text(MIDDLE - HALF_WIDTH - 12, y, "end", trim($2))
    rows = rows sprintf("<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" fill=\"%s\"/>\n",
        x < MIDDLE ? x : MIDDLE, y - 6, x < MIDDLE ? MIDDLE - x : x - MIDDLE, worst > 1 ? "#e08a3c" : "#4c94d0")
    rows = rows dots text(MIDDLE + HALF_WIDTH + 12, y, "start", sprintf("%.2f× %s", worst, peer))
    y += ROW_HEIGHT
    drawn = 1
}

BEGIN {
    FS = "|"
    WIDTH = 980; MIDDLE = 610; HALF_WIDTH = 180; REACH = 30; ROW_HEIGHT = 18
    y = 58
}

!/^\|/ {
    if (drawn) y += ROW_HEIGHT / 2
    in_table = drawn = 0
    next
}

!in_table {
    in_table = split($0, columns, "|")
    next
}

{ draw_row() }

END {
    printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\">\n",
        WIDTH, y + 24
    print "<rect width=\"100%\" height=\"100%\" fill=\"white\"/>"
    printf "%s%s", text(MIDDLE - 12, 14, "end", "jrun is ahead"), text(MIDDLE + 12, 14, "start", "jrun is behind")
    tick_count = split("0.03 0.1 0.3 1 3 10 30", ticks, " ")
    for (n = 1; n <= tick_count; n++) {
        printf "<path d=\"M%d 46V%d\" stroke=\"%s\"/>\n", x_of(ticks[n]), y - 6, ticks[n] == 1 ? "#444" : "#ddd"
        printf "%s", text(x_of(ticks[n]), 36, "middle", ticks[n] "×")
    }
    printf "%s%s</svg>\n", rows,
        text(WIDTH / 2, y + 8, "middle", "jrun's cost divided by a peer's. A bar is for the best peer, and each peer has a dot. Rates are inverted.")
}
