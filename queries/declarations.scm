; Symbols and data. docs/queries.md explains the capture names.

(namespace_definition name: (_)? @name body: (_) @body) @namespace

(namespace_alias_definition name: (_) @name) @namespace_alias

; Without a body these are forward declarations.
(class_specifier name: (_)? @name body: (_)? @body) @class

(struct_specifier name: (_)? @name body: (_)? @body) @struct

(union_specifier name: (_)? @name body: (_)? @body) @union

(enum_specifier name: (_)? @name body: (_)? @body) @enum

(enumerator name: (_) @name) @enumerator

(function_definition
  declarator: (_) @declarator
  [(compound_statement) (try_statement)]? @body) @declaration

; One match for each declarator, whose shape says whether it is a function or a variable.
(declaration declarator: (_) @declarator) @declaration

(field_declaration declarator: (_) @declarator) @declaration

(type_definition declarator: (_) @declarator) @typedef

(alias_declaration name: (_) @name type: (_) @type) @alias

(concept_definition name: (_) @name) @concept

(using_declaration [(identifier) (qualified_identifier)] @name) @using

; These change the declaration inside them.
(template_declaration) @template

; A friend class has a name. A friend function is a declaration inside this one.
(friend_declaration (type_identifier)? @name) @friend

; These belong to the class around them.
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)

(field_declaration_list (access_specifier) @access)
