//! What makes the code of one function depend on a function that it neither calls nor shares a variable with,
//! or puts something in the output that the joins do not know.

use std::collections::{HashMap, HashSet};

use memchr::memmem;

use super::scan::{Entity, Kind};
use super::{Module, is_kernel, is_lds};
use crate::output::Format;

/// Each changes a function's section or symbol, or what precedes its code.
const FUNCTION_WORDS: [&str; 8] =
    ["private", "available_externally", "comdat", "section", "prefix", "prologue", "personality", "gc"];
/// Attributes that a pass over the whole module acts on.
const MODULE_ATTRIBUTES: [&str; 3] = ["sanitize_", "enqueue", "-stack-size"];
const HEADER_FEATURES: [&str; 3] = ["xnack", "sramecc", "wavefrontsize"];

pub fn is_absent(module: &Module, format: Format) -> bool {
    let mentioned_elsewhere: HashSet<&str> = module.entities.iter().flat_map(|entity| entity.names().skip(1)).collect();
    let is_fit = |entity: &Entity| match entity.kind {
        Kind::Definition => {
            let is_reached =
                !entity.says("internal") || !is_kernel(entity) && mentioned_elsewhere.contains(entity.name);
            // Loops are aligned in the section, so only a kernel's bytes are the same wherever it lands.
            is_reached && (is_kernel(entity) || format == Format::Assembly) && stands_alone(module, entity)
        }
        // A call to an unknown function is taken to need the most registers that any function has.
        Kind::Declaration => entity.name.starts_with("@llvm."),
        Kind::Variable => is_plain_variable(module, entity, format),
        Kind::Numbered if entity.name.starts_with('#') => !MODULE_ATTRIBUTES.iter().any(|it| entity.text.contains(it)),
        Kind::Numbered | Kind::Other => !entity.text.contains("!DI") && !entity.names().any(|it| it.starts_with('@')),
    };
    // Named barriers are numbered through the module.
    let has_barriers =
        module.entities.iter().any(|it| it.kind != Kind::Definition && it.text.contains("named.barrier"));
    module.entities.iter().all(is_fit) && has_one_target(module) && !has_barriers
}

fn stands_alone(module: &Module, function: &Entity) -> bool {
    let is_harmless = |range: &std::ops::Range<usize>| match module.named(&function.text[range.clone()]) {
        Some(other) if other.kind == Kind::Definition => function.text[range.end..].starts_with('('),
        // LDS outside kernels is laid out for the whole module.
        Some(other) => !is_lds(other) || is_kernel(function),
        None => false,
    };
    let header = function.text.lines().next().unwrap_or_default();
    let after_parameters = header.rsplit(')').next().unwrap_or_default();
    !FUNCTION_WORDS.iter().any(|word| function.says(word))
        && !after_parameters.contains(" align ")
        && !header.contains("\"target-")
        // Up to LLVM 14, its presence gives every kernel one more hidden argument.
        && !function.name.starts_with("@__ockl_hostcall")
        && function.mentions.iter().all(is_harmless)
        && calls(function.text).all(is_plain_call)
}

/// What follows each `call` on its line.
fn calls(text: &str) -> impl Iterator<Item = &str> {
    let is_space = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_whitespace);
    let starts = memmem::find_iter(text.as_bytes(), "call").filter(move |&at| is_space(at - 1) && is_space(at + 4));
    starts.map(|at| text[at..].lines().next().unwrap_or_default())
}

/// A direct call, or asm that has no directive and no number that counts through the module.
fn is_plain_call(call: &str) -> bool {
    let mut strings = call.split('"');
    let start = strings.next().unwrap_or_default();
    if start.contains(" asm ") {
        let is_directive = |pair: &[u8]| pair[0] == b'.' && pair[1].is_ascii_alphabetic();
        return strings.next().is_some_and(|asm| !asm.as_bytes().windows(2).any(is_directive) && !asm.contains("${:"));
    }
    let callee = start.split_once('@').and_then(|(_, rest)| rest.split_once('('));
    callee.is_some_and(|(name, _)| !name.contains([' ', ',', ')']))
}

fn is_plain_variable(module: &Module, variable: &Entity, format: Format) -> bool {
    let mut targets = variable.names().skip(1).filter(|name| name.starts_with('@')).peekable();
    let is_data = |name| module.named(name).is_some_and(|other| other.kind == Kind::Variable && !is_lds(other));
    if variable.name.starts_with("@llvm.") {
        return variable.name.ends_with(".used") && targets.all(is_data);
    }
    if is_lds(variable) {
        return true;
    }
    let is_local = variable.says("internal") || variable.says("private");
    let alignment = variable
        .text
        .rsplit_once(", align ")
        .and_then(|(_, rest)| rest.split(|digit: char| !digit.is_ascii_digit()).next()?.parse::<u64>().ok());
    let fits_object = targets.peek().is_none()
        && (variable.says("constant") && !variable.says("externally_initialized") || !is_local)
        && !variable.says("section")
        && !variable.says("comdat")
        && alignment.is_none_or(|alignment| alignment <= 64);
    let is_defined = !["external", "extern_weak", "alias", "ifunc"].iter().any(|word| variable.says(word));
    is_defined && (fits_object || format == Format::Assembly) && targets.all(is_data)
}

/// The target in the output's header comes from the first function that names one.
fn has_one_target(module: &Module) -> bool {
    let mut groups: HashMap<&str, &str> = HashMap::new();
    for (_, function) in module.definitions() {
        let header = function.text.find('\n').unwrap_or_default();
        let in_header = function.mentions.iter().take_while(|range| range.start < header).count();
        let group = function.names().take(in_header).find(|name| name.starts_with('#')).unwrap_or_default();
        groups.insert(group, module.named(group).map_or("", |group| group.text));
    }
    let target = |&group: &&str| {
        let value = |key| group.split_once(key).and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default();
        let is_in_header = |feature: &&str| HEADER_FEATURES.iter().any(|name| feature.contains(name));
        let features: Vec<_> = value("\"target-features\"=\"").split(',').filter(is_in_header).collect();
        [value("\"target-cpu\"=\""), &features.join(",")].map(str::to_owned)
    };
    groups.values().map(target).collect::<HashSet<_>>().len() == 1
}
