//! Further builds of a failing program, each of which asks one question about it.

use super::recipe::Recipe;
use super::runnable::Program;
use crate::files::first_bytes;
use crate::languages::Language;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    /// Where does it go wrong, and how?
    Sanitized,
    /// Does it work as most students build it? It also prints each line at once, as on a screen.
    Unoptimised,
    /// It is rejected where the compiler sees a variable being read before it is set.
    UnsetVariables,
    /// Does it work if every variable starts at 0?
    Zeroed,
    /// Does it do otherwise if every variable starts as something else?
    Patterned,
    /// It links however large its arrays are.
    Roomy,
}

impl Recipe {
    /// There is none where the question makes no sense in the program's language.
    pub fn for_probe(&self, probe: Probe) -> Option<Self> {
        let mut language = Language::clone(&self.language);
        language.precompile.clear();
        let flags: &[&str] = match probe {
            Probe::Unoptimised if language.name == "python" => {
                language.environment.push("PYTHONUNBUFFERED=1".into());
                return Some(Self {
                    language: Arc::new(language),
                    ..self.clone()
                });
            }
            _ if !language.is_c_or_cpp() => return None,
            Probe::Sanitized => {
                language = Language::clone(&*language.with_memory_check()?);
                // A leak makes no program fail, and an abort is to show where it came from.
                for setting in language
                    .environment
                    .iter_mut()
                    .filter(|setting| setting.starts_with("ASAN_OPTIONS="))
                {
                    *setting += ":detect_leaks=0:handle_abort=1";
                }
                &[]
            }
            Probe::Unoptimised => &["-O0", "-w"],
            // Constant propagation would take an unset sum for 0, and so hide it from the warning.
            Probe::UnsetVariables => &[
                "-O1",
                "-fno-tree-ccp",
                "-fno-tree-vrp",
                "-fno-tree-copy-prop",
                "-Werror=uninitialized",
                "-Werror=maybe-uninitialized",
            ],
            Probe::Zeroed => &["-ftrivial-auto-var-init=zero", "-O0", "-w"],
            Probe::Patterned => &["-ftrivial-auto-var-init=pattern", "-O0", "-w"],
            Probe::Roomy => &["-mcmodel=large", "-fno-pie", "-no-pie", "-w"],
        };
        language.last_flags = flags.iter().map(|flag| flag.to_string()).collect();
        language.buffers_by_line |= matches!(probe, Probe::Sanitized | Probe::Unoptimised);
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
