; What a function's body does. Unlike the other files, this runs on demand and on the stock grammar.

[(call_expression) (new_expression) (compound_literal_expression)] @call

; These call a function where an operand is of a class.
[(subscript_expression) (binary_expression) (unary_expression) (pointer_expression)
 (assignment_expression) (update_expression) (delete_expression) (user_defined_literal)] @operator

; Whether a name is data, a function or a local is settled later.
(expression/identifier) @read
(expression/qualified_identifier) @read
(field_expression) @read

(assignment_expression left: (_) @write)
(update_expression argument: (_) @write)
(field_initializer) @initializer
(field_designator) @designator

; These are converted to the function's result, or to bool.
(return_statement (_) @result)
(condition_clause value: (_) @condition)
(for_statement condition: (_) @condition)
(do_statement condition: (_) @condition)
(conditional_expression condition: (_) @condition)

(switch_statement) @switch
(case_statement) @case

[(declaration) (parameter_declaration) (optional_parameter_declaration) (field_declaration)
 (function_definition) (for_range_loop) (lambda_capture_initializer) (enumerator)] @local

[(type_definition) (alias_declaration) (using_declaration) (namespace_alias_definition)
 (class_specifier) (struct_specifier) (union_specifier) (enum_specifier)
 (type_parameter_declaration)] @local_name

; A local ends with the innermost of these.
[(compound_statement) (for_statement) (for_range_loop) (if_statement) (while_statement)
 (switch_statement) (catch_clause) (lambda_expression) (field_declaration_list)] @block

["if" "switch" "for" "while" "return" "throw" "try" "catch" "co_await" "co_return"] @flow
