; C++20 modules. These nodes come from grammar-patches/.

(module_declaration name: (_) @name partition: (_)? @partition) @module

(global_module_fragment) @global_fragment

(private_module_fragment) @private_fragment

(import_declaration name: (_) @name) @import

(export_declaration) @export
