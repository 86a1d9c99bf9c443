//! Further builds of a failing program, each of which asks one question about it.

use super::recipe::Recipe;
use super::runnable::Program;
use crate::files::first_bytes;
use crate::languages::Probe;
use std::sync::Arc;

impl Recipe {
    /// The recipe of this probe's build, or `None` if its question makes no sense in this language.
    pub fn for_probe(&self, probe: Probe) -> Option<Self> {
        let language = self.language.quirks().for_probe(&self.language, probe)?;
        Some(Self {
            language: Arc::new(language),
            ..self.clone()
        })
    }
}

impl Program {
    /// The bytes that its code and its global and static variables take, from its ELF-64 headers.
    pub fn static_size(&self) -> Option<u64> {
        const LOADED: u64 = 1;
        let file = std::fs::File::open(self.build_folder()?.join(super::workspace::BINARY)).ok()?;
        let start = first_bytes(file, 4096)
            .ok()
            .filter(|start| start.starts_with(b"\x7fELF\x02\x01"))?;
        let number = |offset: u64, width: usize| {
            let bytes = start.get(usize::try_from(offset).ok()?..)?.get(..width)?;
            Some(
                bytes
                    .iter()
                    .rev()
                    .fold(0, |value, &byte| value << 8 | u64::from(byte)),
            )
        };
        let (table, entry_size, entries) = (number(32, 8)?, number(54, 2)?, number(56, 2)?);
        let segments = (0..entries).map(|index| table.saturating_add(index * entry_size));
        let sizes = segments
            .filter(|&segment| number(segment, 4) == Some(LOADED))
            .filter_map(|segment| number(segment + 40, 8));
        Some(sizes.fold(0, u64::saturating_add))
    }
}
