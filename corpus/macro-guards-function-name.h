struct Span {
    static Span max NO_EXPANSION () { return Span(); }
    static int (min)() { return 0; }
    int width DEPRECATED_FIELD();
};

int classify NO_EXPANSION(double value);
int checksum PROTO((buffer_handle));
typedef long (STREAM_CALL *tell_function) PROTO((void *stream));
static int padding ATTRIBUTE((unused));

static void PREFIX(filter)(int *samples) {
    samples[0] = 0;
}
