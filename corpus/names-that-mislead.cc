const FName kLabel(TEXT("label"));
static Counter visits(COUNTER_INIT(0));
class CRC32 MILL_FINAL : public Sum { CRC32(); };
TEST(Render, 3DView) {}
TEST_CASE(R"(a raw name)") {}
TEST_CASE(PREFIX "after a prefix") {}
TEST_GROUP(Stack) { int depth; void setup() {} };
__host__ __device__
float dot(float a) { return a; }
int spaced();
class　Wide {};
// ‹@”\
void after_misread_comment();
