SCANNER_HEAD
{
    int state = 0;
    if (state) return 1;
}

EXTERN_C_BLOCK {
int inside_block(int value);
}

SYSTEM_CALL(close_door, int, handle) {
    return handle;
}

TEST(Door, Locks) NO_ANALYSIS {
    lock();
}

IN_BROWSER_TEST_F(DoorTest, Slams) {
}
