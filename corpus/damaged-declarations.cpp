namespace wreck {

int before();

int missing_semicolon = 1
int after_semicolon();

void missing_brace() {
    if (before()) {
        before();
}

int after_brace();

void missing_parenthesis(int a,
                         int b {
}

int after_parenthesis();

@#$ not C++ at all ?!

struct Unfinished {
    int field;
}

int after_struct();

}
