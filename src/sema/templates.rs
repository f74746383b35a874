//! Template arguments: deduced by matching a written pattern against a type, and substituted by binding them to the
//! parameters' names while a written type is looked up.

use std::rc::Rc;

use super::catalog::Decl;
use super::fingerprint::Fingerprint;
use super::overload::CallArguments;
use super::types::{Base, Class, Context, Found, Meaning, Naming, Scope, Type};
use super::unit::TranslationUnit;
use crate::syntax::facts::Flag;
use crate::syntax::written::{Core, Path, Primitive, ReferenceKind, WrittenParameter, WrittenType};

impl TranslationUnit<'_> {
    /// The context of a class or alias template's head, given its first arguments.
    pub(super) fn bound<'s>(
        &self,
        template: &'s Decl,
        scope: Scope,
        arguments: &[Type],
    ) -> Context<'s> {
        let mut context = Context::of(template, scope);
        if arguments.is_empty() {
            return context;
        } else if template.head.is_specialisation {
            self.match_all(&template.head.specialised, arguments, &mut context);
            return context;
        }
        let parameters = self.own_parameters(template, &context.scope);
        bind(parameters, arguments, &mut context);
        self.bind_defaults(parameters.iter().skip(arguments.len()), &mut context);
        context
    }

    /// `arguments`, and then the template's defaults for the rest.
    pub(super) fn with_defaults(
        &self,
        template: &Decl,
        scope: &Scope,
        arguments: &[Type],
    ) -> Vec<Type> {
        let omitted =
            template.head.template.iter().skip(arguments.len()).filter(|it| it.has_default);
        let mut all = arguments.to_vec();
        if !template.head.is_specialisation && omitted.clone().next().is_some() {
            let mut context = Context::of(template, scope.clone());
            bind(&template.head.template, arguments, &mut context);
            all.extend(omitted.map(|it| self.type_of(&it.written, &context)));
        }
        all
    }

    /// Those of its template parameters that do not repeat an enclosing class's.
    pub(super) fn own_parameters<'d>(
        &self,
        decl: &'d Decl,
        scope: &Scope,
    ) -> &'d [WrittenParameter] {
        let of_class = |it: Scope| it.class().map_or(0, |class| class.decl.head.template.len());
        let repeated =
            if decl.has(Flag::Qualified) { scope.outwards().map(of_class).sum() } else { 0 };
        decl.head.template.get(repeated..).unwrap_or_default()
    }

    /// The context of a function's head and body. `given` are its first template arguments.
    pub(super) fn instantiated<'s>(
        &self,
        function: &'s Decl,
        scope: &Scope,
        given: &[Type],
    ) -> Context<'s> {
        // A friend is of the namespace, and its head is written in the class.
        let mut context = Context::of(
            function,
            self.befriender(function).map_or_else(|| scope.clone(), Scope::Class),
        );
        let own = self.own_parameters(function, scope);
        // A definition outside its class has its own names for the class's parameters.
        if let Some(class) = scope.class().filter(|it| !it.decl.head.is_specialisation) {
            let repeated = &function.head.template[..function.head.template.len() - own.len()];
            let innermost = repeated.len().saturating_sub(class.decl.head.template.len());
            bind(&repeated[innermost..], &class.arguments, &mut context);
        }
        bind(own, given, &mut context);
        context
    }

    /// The context of a function's head in one call, with every template argument that can be told.
    pub(super) fn deduced<'s>(&self, found: &'s Found, arguments: &CallArguments) -> Context<'s> {
        let (head, given) = (&found.decl.head, arguments.template.as_deref().unwrap_or_default());
        let mut context = self.instantiated(&found.decl, &found.scope, given);
        if head.template.is_empty() {
            return context;
        }
        let placed = if arguments.is_open { &[][..] } else { &arguments.types };
        for (parameter, argument) in head.parameters.iter().zip(placed).filter(|it| !it.0.is_pack) {
            let written = &parameter.written;
            let is_copy = written.reference.is_none() && written.pointers == 0;
            let argument = match &argument.base {
                Base::Zero => Primitive::Int.into(),
                Base::List(_) => continue,
                Base::Class(class) => {
                    Type { base: Base::Class(self.base_named(class, written)), ..argument.clone() }
                }
                _ => argument.clone(),
            };
            let argument = Type {
                is_const: argument.is_const && !(is_copy && argument.pointers == 0)
                    || written.is_const,
                is_temporary: false,
                reference: written.reference,
                ..argument
            };
            self.match_one(written, &argument, &mut context);
        }
        let own = self.own_parameters(&found.decl, &found.scope);
        // One that a parameter's type names may be deduced through an alias, which is not followed.
        let is_named = |it: &&WrittenParameter| {
            it.name.as_deref().is_some_and(|name| {
                head.parameters.iter().any(|it| it.written.first_names().contains(&name))
            })
        };
        self.bind_defaults(own.iter().skip(given.len()).filter(|it| !is_named(it)), &mut context);
        context
    }

    /// The class, or its base that is an instance of the template that `pattern` names.
    fn base_named(&self, class: &Rc<Class>, pattern: &WrittenType) -> Rc<Class> {
        let last = pattern.path().and_then(|path| path.parts.last());
        let Some(template) = last.filter(|it| it.arguments.is_some() && it.name != class.decl.name)
        else {
            return class.clone();
        };
        let mut bases = self.ancestry(class).into_iter().map(|(_, base)| base);
        bases.find(|base| base.decl.name == template.name).unwrap_or_else(|| class.clone())
    }

    fn bind_defaults<'p>(
        &self,
        parameters: impl Iterator<Item = &'p WrittenParameter>,
        context: &mut Context,
    ) {
        for parameter in parameters.filter(|it| it.has_default) {
            let Some(name) = &parameter.name else { continue };
            if context.binding(name).is_some_and(|bound| bound.is_unknown()) {
                let default = self.type_of(&parameter.written, context);
                context.binding(name).into_iter().for_each(|bound| *bound = default.clone());
            }
        }
    }

    /// Whether the arguments fit the patterns, if that can be told. It binds the parameters that the patterns name.
    pub(super) fn match_all(
        &self,
        patterns: &[WrittenType],
        arguments: &[Type],
        context: &mut Context,
    ) -> Option<bool> {
        let mut verdict = Some(true);
        for (position, pattern) in patterns.iter().enumerate() {
            let fits = match arguments.get(position) {
                _ if pattern.is_expanded => {
                    let rest = Base::Pack(arguments.get(position..).unwrap_or_default().into());
                    plain_name(pattern)
                        .and_then(|name| context.binding(name))
                        .map(|bound| *bound = rest.into())
                        .map(|()| true)
                }
                Some(argument) => self.match_one(pattern, argument, context),
                None => None,
            };
            verdict = match (verdict, fits) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (earlier, fits) => earlier.and(fits),
            };
        }
        verdict
    }

    fn match_one(
        &self,
        pattern: &WrittenType,
        argument: &Type,
        context: &mut Context,
    ) -> Option<bool> {
        let is_parameter = |name: &&str| context.bindings.iter().any(|(own, _)| own == name);
        if !pattern.first_names().iter().any(is_parameter) {
            let wanted = self.type_of(pattern, context);
            let is_same = wanted.is_same(argument)?;
            return Some(
                is_same
                    && (wanted.is_const, wanted.reference)
                        == (argument.is_const, argument.reference),
            );
        }
        let lacks_something = pattern.pointers > argument.pointers
            || pattern.is_const && !argument.is_const
            || pattern.reference.is_some() && pattern.reference != argument.reference;
        if lacks_something {
            return if argument.is_opaque() { None } else { Some(false) };
        }
        let rest = Type {
            pointers: argument.pointers - pattern.pointers,
            is_const: argument.is_const && !pattern.is_const,
            reference: argument.reference.filter(|it| pattern.reference != Some(*it)),
            ..argument.clone()
        };
        if let Some(bound) = plain_name(pattern).and_then(|name| context.binding(name)) {
            if !bound.is_unknown() {
                return bound.is_same(&rest);
            }
            *bound = rest;
            return Some(true);
        }
        let last = pattern.path().and_then(|path| path.parts.last());
        let inner = last.and_then(|part| Some((part.name.as_str(), part.arguments.as_deref()?)));
        match (&rest.base, inner) {
            (Base::Function(signature), _)
                if pattern.core == Core::Function && !signature.is_empty() =>
            {
                self.match_all(&pattern.signature, signature, context).filter(|fits| !fits)
            }
            (Base::Class(class), Some((name, patterns)))
                if class.decl.name == name && rest.pointers == 0 =>
            {
                self.match_all(patterns, &class.arguments, context)
            }
            (Base::Library(library), Some((name, patterns)))
                if library.name == name && rest.pointers == 0 =>
            {
                self.match_all(patterns, &library.arguments, context)
            }
            // Anything but a class template's name, such as an alias or `typename T::type`, may give any type.
            (_, Some((name, _))) if !rest.is_opaque() => {
                let wanted = self.type_of(pattern, context);
                let is_template = wanted.class().is_some_and(|it| it.decl.name == name)
                    || wanted.library().is_some_and(|it| it.is_known() && it.name == name);
                is_template.then_some(false)
            }
            _ => None,
        }
    }

    /// The types of a list in which `Pattern...` stands for one type for each in the pack.
    pub(super) fn expanded(&self, written: &[WrittenType], context: &Context) -> Vec<Type> {
        let mut types = Vec::new();
        for item in written {
            let pack_named = |name| match self.meaning(&Path::word(name), context, true) {
                Meaning::Type(Type { base: Base::Pack(pack), .. }, Naming::Local) => {
                    Some((name, pack))
                }
                _ => None,
            };
            let names = if item.is_expanded { item.first_names() } else { Vec::new() };
            let Some((name, pack)) = names.into_iter().find_map(pack_named) else {
                types.push(self.type_of(item, context));
                continue;
            };
            for element in pack.iter() {
                let mut one = context.clone();
                one.bindings.push((name, element.clone()));
                types.push(self.type_of(item, &one));
            }
        }
        types
    }

    pub(super) fn template_argument(&self, class: &Class, name: &str) -> Option<Type> {
        let mut names = class.decl.head.template.iter().filter_map(|it| it.name.as_deref());
        let position = names.position(|it| it == name)?;
        let bound =
            self.recall(&self.remembered.bindings, Fingerprint::of(()).class(class), || {
                let context = self.bound(&class.decl, class.outer.clone(), &class.arguments);
                context.bindings.into_iter().map(|(_, bound)| bound).collect()
            });
        bound.get(position).cloned()
    }

    /// Whether the written type depends on a template parameter of the class, or of one around it.
    pub(super) fn is_dependent(&self, written: &WrittenType, class: &Rc<Class>) -> bool {
        let names = std::cell::LazyCell::new(|| written.first_names());
        let declares_one = |class: &Rc<Class>| {
            class
                .decl
                .head
                .template
                .iter()
                .filter_map(|it| it.name.as_deref())
                .any(|it| names.contains(&it))
        };
        std::iter::successors(Some(class), |it| it.outer.class()).any(declares_one)
    }

    /// The result of a function, where `context` is that of its head.
    pub(super) fn result_in(&self, function: &Rc<Decl>, context: &Context) -> Type {
        let written = &function.head.written;
        let result = match written.core {
            Core::Auto => self.type_returned(function, context),
            _ => self.type_of(written, context),
        };
        let is_lvalue = written.reference.or(result.reference) == Some(ReferenceKind::Lvalue);
        result.temporary(!is_lvalue)
    }
}

fn plain_name(written: &WrittenType) -> Option<&str> {
    written
        .path()
        .filter(|path| !path.is_qualified() && path.parts.iter().all(|it| it.arguments.is_none()))
        .map(Path::last)
}

/// Binds the first parameters to the arguments in order. A pack takes all the rest.
fn bind(parameters: &[WrittenParameter], arguments: &[Type], context: &mut Context) {
    for (position, parameter) in parameters.iter().enumerate().take(arguments.len()) {
        if let Some(bound) = parameter.name.as_deref().and_then(|name| context.binding(name)) {
            *bound = if parameter.is_pack {
                Base::Pack(arguments[position..].into()).into()
            } else {
                arguments[position].clone()
            };
        }
    }
}
