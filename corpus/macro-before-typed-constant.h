OPEN_SCOPE(mill)

const word32 GRAIN_MASK = 0xff;

OPEN_SCOPE(inner)
byte LAST_SACK = 3;

MILL_CONSTANT(sacks = 64);
MILL_EXPORT MILL_DECLARE_FLAG(kFineFlour);
MILL_EXTERN_TEMPLATE Hopper<int>;
BENCHMARK(Grind) MILL_ARGS ->Name("grind");
REGISTER_STEP("sift").Input("flour").Output("bran");

int millstones();
