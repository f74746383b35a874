// Nothing here is visible to the other files.
static int Helper() { return 2; }  //# other helper
unsigned long strlen(const char*) { return Helper(); }  //> Helper=#other helper
