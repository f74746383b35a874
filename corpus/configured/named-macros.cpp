int count locked_by(mutex);
WIDGET
UNSAFE_CALL
make_widget();
Check(Pump, Primes) {
}
// •\
const char *kTable = "•\";
int after_backslash_byte();
