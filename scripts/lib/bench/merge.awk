# Prints a Markdown page with the rows of the file `tables` merged in. A table is known by its heading, and a row by its
# first cell. A new row goes at the end of its table, and a new table at the end of the page.

function title_of(row) { return substr(row, 1, index(row, " | ")) }

function print_new_rows(heading,    i, key) {
    for (i = 1; i <= row_count[heading]; i++) {
        key = heading SUBSEP titles[heading, i]
        if (!(key in placed)) print fresh[key]
    }
    finished[heading]
}

BEGIN {
    while ((getline line < tables) > 0) {
        if (line !~ /^\|/) {
            heading = ""
        } else if (heading == "") {
            heading = line
            if (!(heading in rules)) headings[++heading_count] = heading
            getline rules[heading] < tables
        } else {
            if (!((heading, title_of(line)) in fresh)) titles[heading, ++row_count[heading]] = title_of(line)
            fresh[heading, title_of(line)] = line
        }
    }
    heading = ""
}

!/^\|/ && heading != "" {
    print_new_rows(heading)
    heading = ""
}

/^\|/ && heading == "" { heading = $0 }

(heading, title_of($0)) in fresh {
    placed[heading, title_of($0)]
    $0 = fresh[heading, title_of($0)]
}

{ print }

END {
    print_new_rows(heading)
    for (n = 1; n <= heading_count; n++) {
        if (!(headings[n] in finished)) {
            printf "\n%s\n%s\n", headings[n], rules[headings[n]]
            print_new_rows(headings[n])
        }
    }
}
