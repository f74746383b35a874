ALIGNED16(struct)
Joint : Feature
{
    float angle;
};

INTERFACE_ID("0-1-2") IHinge : public IUnknown
{
public:
    virtual long Swing() = 0;
};

DEFINE_CONCEPT(Bendable, (T))
{
    typedef T material;
private:
    T sample;
};

struct TYPED(Pin) {
    int length;
};

TEST_CLASS(HingeTests)
{
public:
    TEST_METHOD_INITIALIZE(Oil) {}
    TEST_METHOD(Opens) {}
};

typedef JOIN(vector, 3)<int> triple;
