LIBRARY_SCOPE_END

#if defined(SMALL_OVEN)
int small_trays = 2;
void heat_small() {}
#else
void heat_large() {
#endif
#if !defined(SMALL_OVEN)
}
#endif
