; Preprocessor lines. The pre-scan leaves a macro only its name, so one pattern serves both kinds.

(preproc_include path: (_) @name) @include

(preproc_def name: (_) @name) @macro
