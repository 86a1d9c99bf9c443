//! A language as a problem's settings change it.

use super::language::Language;
use crate::model::Rules;
use std::sync::Arc;

/// Returns the language with the problem's own commands and its treatment of prompts.
/// `has_own_commands` is false for a program that the problem's `build` and `run` are not meant for.
pub fn for_rules(language: &Arc<Language>, rules: &Rules, has_own_commands: bool) -> Arc<Language> {
    let own_commands = rules.own_commands.clone().filter(|_| has_own_commands);
    if own_commands.is_none() && !rules.ignores_prompts {
        return language.clone();
    }
    let mut adapted = Language::clone(language);
    adapted.own_commands = own_commands;
    if rules.ignores_prompts {
        language.quirks().print_as_on_a_terminal(&mut adapted);
    }
    // A header is precompiled for the usual flags, and only counts if nothing comes before it.
    adapted.precompile.clear();
    Arc::new(adapted)
}

impl Language {
    /// The language of a program's second build, if its memory can be checked.
    pub fn with_memory_check(&self) -> Option<Arc<Self>> {
        self.quirks().with_memory_check(self).map(Arc::new)
    }
}
