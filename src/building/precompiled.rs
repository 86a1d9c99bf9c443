//! A precompiled header, offered only to files that begin by including it. GCC finds it on the
//! include path in place of the real one, so no file sees anything that it did not ask for.

use super::recipe::Recipe;
use crate::source::without_comments;
use std::collections::BTreeMap;

/// What to compile, and how, to precompile a header.
pub struct HeaderBuild {
    pub recipe: Recipe,
    pub command: Vec<String>,
}

impl Recipe {
    /// Whether the precompiled header can stand in without changing what any source means.
    pub fn starts_with_common_header(&self) -> bool {
        let wanted = format!("#include<{}>", self.language.precompile);
        let starts_with_it = |name: &String| {
            let code = without_comments(&self.files[name]);
            code.trim_start()
                .lines()
                .next()
                .is_some_and(|line| line.split_whitespace().collect::<String>() == wanted)
        };
        !self.language.precompile.is_empty()
            && !self.files.contains_key(&self.language.precompile)
            && self.sources.iter().all(starts_with_it)
    }

    /// The recipe and command that precompile the header. A stub under the header's own name
    /// includes the real one, for when GCC cannot use the precompiled one.
    pub fn for_common_header(&self) -> HeaderBuild {
        let header = &self.language.precompile;
        let files = BTreeMap::from([
            (header.clone(), format!("#include_next <{header}>\n").into()),
            ("all.h".into(), format!("#include <{header}>\n").into()),
        ]);
        let compile = &self.language.compile.0;
        let before_output = compile
            .iter()
            .take_while(|word| !matches!(word.as_str(), "-o" | "{sources}" | "{main}"))
            .cloned();
        let command = before_output
            .chain(["-x", "c++-header", "all.h", "-o"].map(String::from))
            .chain([format!("{header}.gch")])
            .collect();
        let recipe = Self {
            language: self.language.clone(),
            files,
            flags: self.flags.clone(),
            ..Self::default()
        };
        HeaderBuild { recipe, command }
    }
}
