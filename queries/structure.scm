; Specifiers and macro calls. These nodes come from grammar-patches/.

(specifier) @specifier

; docs/queries.md shows how a pattern makes a declaration of such a call.
(macro_call name: (_) @name) @macro_call
