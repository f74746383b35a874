//! Qualified names that are right in C++, though no declaration spells them.

use anyhow::Result;

use super::{SymbolMatch, Wanted};
use crate::navigate::search::name::contains_in_any_case;
use crate::navigate::{AskedName, Page, View};
use crate::syntax::facts::split_scope;

impl View<'_> {
    pub(super) fn by_another_scope(
        &self,
        text: &str,
        wanted: &Wanted,
    ) -> Result<Option<Page<SymbolMatch>>> {
        let name = AskedName::new(text);
        if !name.is_qualified() {
            return Ok(None);
        }
        match self.in_macro_namespace(&name.whole, wanted)? {
            None => self.inherited(&name, wanted),
            found => Ok(found),
        }
    }

    /// A compiler prints `rocksdb::DB` where the source opens `namespace ROCKSDB_NAMESPACE`.
    fn in_macro_namespace(&self, name: &str, wanted: &Wanted) -> Result<Option<Page<SymbolMatch>>> {
        let Some((outermost, rest)) = name.split_once("::") else { return Ok(None) };
        let mut symbols = self.by_whole_name(rest, wanted)?.items;
        symbols.retain(|symbol| {
            symbol.name().split_once("::").is_some_and(|(own, inner)| {
                inner == rest
                    && symbol.main().dialect().macros.looks_like_macro(own)
                    && contains_in_any_case(own, outermost)
            })
        });
        Ok((!symbols.is_empty()).then(|| Page::of(symbols, usize::MAX)))
    }

    /// From the nearest base that has it, if the scope means one class.
    fn inherited(&self, name: &AskedName, wanted: &Wanted) -> Result<Option<Page<SymbolMatch>>> {
        let (scope, any) = (split_scope(&name.whole).0, Wanted::default());
        let found = self.by_whole_name(scope, &any)?;
        let mut classes = self.in_macro_namespace(scope, &any)?.unwrap_or(found).items;
        classes.retain(|it| it.main().kind.is_class());
        let best = classes.first().map(|it| (it.fit, it.origin()));
        classes.retain(|it| Some((it.fit, it.origin())) == best);
        let [class] = &classes[..] else { return Ok(None) };
        for base in self.bases(class.main())? {
            let member = format!("{}::{}", base.entity.qualified_name(), name.last_part());
            let mut symbols = self.by_whole_name(&member, wanted)?.items;
            symbols.retain(|symbol| symbol.name() == member);
            if !symbols.is_empty() {
                return Ok(Some(Page::of(symbols, usize::MAX)));
            }
        }
        Ok(None)
    }
}
