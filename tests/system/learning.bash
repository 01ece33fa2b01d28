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

# interrupt PIECE COMMAND...: kills the command once its checkpoint holds a file named PIECE.
interrupt() {
    "${@:2}" >/dev/null 2>&1 3>&- &
    local process=$!
    until compgen -G "*.resume/*/$1" >/dev/null; do
        kill -0 "$process" || return
        sleep 0.005
    done
    kill -KILL "$process"
    ! wait "$process"
}
