# Makes the rows of src/explain/fixes/recipes.c from recipes/*.diff. Each file has lines of "key: text",
# which go on where the next line is indented, then a line "@@", and then the program.
function quoted(text, end) {
    gsub(/[\\"?]/, "\\\\&", text)
    return "\"" text end "\""
}

FNR == 1 {
    name = FILENAME
    gsub(/^.*\/|\..*$/, "", name)
    printf "%s{.name = %s", (NR > 1 ? "},\n" : ""), quoted(name)
    in_program = 0
}
in_program { printf "\n%s", quoted($0, "\\n"); next }
$0 == "@@" { printf ",\n.change ="; in_program = 1; next }
/^  / { printf "\n%s", quoted(substr($0, 2)); next }
{ at = index($0, ": "); printf ",\n.%s = %s", substr($0, 1, at - 1), quoted(substr($0, at + 2)) }
END { print "}," }
