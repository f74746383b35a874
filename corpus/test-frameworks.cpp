BOOST_AUTO_TEST_SUITE(orchard)

BOOST_AUTO_TEST_CASE(picks_apples) {
}

BOOST_FIXTURE_TEST_CASE(prunes, Ladder) {
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_CASE(outside_any_suite) {
}

SCENARIO("a tree " "blossoms", "[spring]") {
}

TEST_CASE_METHOD(Ladder, "reaches the top") {
}

TEST_SUITE("cider") {
    TEST_CASE("ferments") {
    }
}

TYPED_TEST(Basket, Holds) {
}
