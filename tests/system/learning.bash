# Loaded by the tests of the learning commands.

# make_table ROWS: five applications, in which the label follows a and b, and not noise.
make_table() {
    awk -v rows="$1" 'function draw() { seed = seed * 16807 % 2147483647; return seed / 2147483647 }
    BEGIN {
        seed = 42
        print "application,a,b,noise,label_cap_w"
        for (row = 0; row < rows; row++) {
            a = row % 5 + draw(); b = draw()
            print "app" row % 5 "," a "," b "," draw() "," 100 + 15 * a + 10 * (b > 0.5)
        }
    }'
}

# interrupt KB PIECE COMMAND...: the kernel kills the command in the middle of its first file of more
# than KB, which needs no timing. By then its checkpoint must hold a file named PIECE.
interrupt() {
    if (ulimit -c 0 -f "$1" && exec "${@:3}" >/dev/null 2>&1); then
        return 1
    fi
    compgen -G "*.resume/*/$2"
}
