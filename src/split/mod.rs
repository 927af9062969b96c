//! Splits a module into pieces that llc compiles alike alone and together, and joins what llc makes of them.

mod bitcode;
mod coupling;
mod fingerprint;
mod join;
mod scan;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::unionfind::UnionFind;

use crate::output::Format;
pub use bitcode::Bitcode;
use scan::{Entity, Kind};

/// IR that is fit to be split.
pub struct Module<'a> {
    entities: Vec<Entity<'a>>,
    index: HashMap<&'a str, usize>,
    format: Format,
    /// What the text was printed from.
    bitcode: Option<Bitcode<'a>>,
}

/// Kernels with all that they call.
#[derive(Debug, Clone, Default)]
pub struct Piece {
    /// Indices of entities, in order.
    functions: Vec<usize>,
    /// In lines, as a guess at the time that it takes.
    pub size: usize,
    pub has_callees: bool,
}

impl<'a> Module<'a> {
    /// Nothing unless the joined output is sure to be that of the whole.
    pub fn read(text: &'a [u8], bitcode: Option<Bitcode<'a>>, format: Format) -> Option<Self> {
        // Most modules have one kernel, and need no closer look.
        memchr::memmem::find_iter(text, "amdgpu_kernel").nth(1)?;
        let entities = scan::entities(str::from_utf8(text).ok()?)?;
        let mut index = HashMap::new();
        for (position, entity) in entities.iter().enumerate().filter(|(_, entity)| entity.kind != Kind::Other) {
            if index.insert(entity.name, position).is_some() {
                return None;
            }
        }
        let module = Self { entities, index, format, bitcode };
        let is_matched = module.bitcode.as_ref().is_none_or(|it| it.bodies().len() == module.definitions().count());
        (is_matched && coupling::is_absent(&module, format)).then_some(module)
    }

    /// With their indices.
    fn definitions(&self) -> impl Iterator<Item = (usize, &Entity<'a>)> {
        self.entities.iter().enumerate().filter(|(_, entity)| entity.kind == Kind::Definition)
    }

    fn named(&self, name: &str) -> Option<&Entity<'a>> {
        self.index.get(name).map(|&index| &self.entities[index])
    }

    /// The smallest pieces. Functions stay together if one calls the other, or they share an LDS variable.
    pub fn pieces(&self) -> Vec<Piece> {
        let binds: Vec<bool> = self.entities.iter().map(|it| it.kind == Kind::Definition || is_lds(it)).collect();
        let mut sets = UnionFind::new(self.entities.len());
        for (index, function) in self.definitions() {
            let others = function.names().filter_map(|name| self.index.get(name).copied());
            others.filter(|&other| binds[other]).for_each(|other| _ = sets.union(index, other));
        }
        let kernels: Vec<usize> = self.definitions().filter(|(_, it)| is_kernel(it)).map(|(index, _)| index).collect();
        let with_kernel: HashSet<usize> = kernels.iter().map(|&kernel| sets.find(kernel)).collect();
        let mut pieces: BTreeMap<usize, Piece> = BTreeMap::new();
        for (index, function) in self.definitions() {
            // Without a kernel, an output would lack sections.
            let member = if with_kernel.contains(&sets.find(index)) { Some(&index) } else { kernels.first() };
            let piece = pieces.entry(member.map_or(0, |&member| sets.find(member))).or_default();
            piece.functions.push(index);
            piece.size += memchr::memchr_iter(b'\n', function.text.as_bytes()).count();
            piece.has_callees |= !is_kernel(function);
        }
        let mut pieces: Vec<Piece> = pieces.into_values().collect();
        pieces.sort_by_key(Piece::start);
        pieces
    }

    /// The module without the functions of other pieces.
    pub fn source_of(&self, piece: &Piece) -> Vec<u8> {
        if let Some(bitcode) = &self.bitcode {
            let kept: Vec<bool> = self.definitions().map(|(index, _)| piece.has(index)).collect();
            return bitcode.keeping(|number| kept[number]);
        }
        let is_kept = |&(index, entity): &(usize, &Entity)| entity.kind != Kind::Definition || piece.has(index);
        self.entities.iter().enumerate().filter(is_kept).map(|(_, entity)| entity.text).collect::<String>().into()
    }

    pub fn holds(&self, piece: &Piece, function: &str) -> bool {
        self.position(function).is_some_and(|index| piece.has(index))
    }

    fn position(&self, function: &str) -> Option<usize> {
        self.index.get(format!("@{function}").as_str()).copied()
    }
}

impl Piece {
    /// Orders pieces as the module does.
    pub fn start(&self) -> usize {
        self.functions[0]
    }

    fn has(&self, index: usize) -> bool {
        self.functions.binary_search(&index).is_ok()
    }

    pub fn union<'a>(pieces: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut union = Self::default();
        for piece in pieces {
            union.functions.extend(&piece.functions);
            union.size += piece.size;
            union.has_callees |= piece.has_callees;
        }
        union.functions.sort_unstable();
        union
    }
}

/// Deals items into at most `count` groups of about equal size.
pub fn balance<T>(mut items: Vec<T>, count: usize, size: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
    // Only a size's leading bits count, so that a small edit seldom changes the groups.
    let rounded = |item: &T| {
        let dropped = size(item).max(16).ilog2() - 3;
        size(item).max(16) >> dropped << dropped
    };
    items.sort_by_key(|item| Reverse(rounded(item)));
    let mut groups: Vec<(usize, Vec<T>)> = (0..count.max(1).min(items.len())).map(|_| (0, Vec::new())).collect();
    for item in items {
        if let Some((total, group)) = groups.iter_mut().min_by_key(|(total, _)| *total) {
            *total += rounded(&item);
            group.push(item);
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

fn is_kernel(function: &Entity) -> bool {
    function.text[..function.mentions[0].start].contains(" amdgpu_kernel ")
}

/// Also GDS, which is allocated alike.
fn is_lds(entity: &Entity) -> bool {
    let mut keywords = entity.text.split_ascii_whitespace().take_while(|word| !["global", "constant"].contains(word));
    entity.kind == Kind::Variable && keywords.any(|word| ["addrspace(2)", "addrspace(3)"].contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(name: &str, body: &str) -> String {
        format!("define amdgpu_kernel void @{name}() {{\n  {body}\n  ret void\n}}\n")
    }

    fn sizes(module: &str) -> Option<Vec<usize>> {
        let module = Module::read(module.as_bytes(), None, Format::Assembly)?;
        Some(module.pieces().iter().map(|piece| piece.functions.len()).collect())
    }

    #[test]
    fn calls_and_shared_lds_keep_functions_together() {
        let (call, store) = ("call void @f()", "store i8 0, ptr addrspace(3) @lds");
        let kernels = [kernel("a", call), kernel("b", store), kernel("c", ""), kernel("d", call), kernel("e", store)];
        let rest = "@lds = addrspace(3) global i8 undef\ndefine internal void @f() {\n  ret void\n}\n";
        assert_eq!(sizes(&(kernels.concat() + rest)), Some(vec![3, 2, 1]));
    }

    #[test]
    fn whatever_couples_kernels_prevents_a_split() {
        let lds_user = "@l = addrspace(3) global i8 undef\ndefine void @f() {\n  store i8 0, ptr addrspace(3) @l\n}\n";
        for (body, rest) in [
            ("call void %pointer(ptr null)", ""),
            ("call void @f()", "declare void @f()\n"),
            ("store ptr @b, ptr null", ""),
            ("call void @f()", lds_user),
            ("call void asm \".set x, 1\", \"\"()", ""),
            ("call void asm \"l${:uid}:\", \"\"()", ""),
            ("", "!0 = !DIFile(filename: \"a\", directory: \"b\")\n"),
            ("", "!0 = !{ptr @b}\n"),
            ("", "define void @f() #0 {\n}\nattributes #0 = { \"target-features\"=\"+xnack\" }\n"),
        ] {
            assert_eq!(sizes(&(kernel("a", body) + &kernel("b", "") + rest)), None, "{body} {rest}");
        }
    }

    #[test]
    fn a_fingerprint_follows_the_contents_of_metadata_and_not_its_number() {
        let of_second = |first: &str, number: u32, value: u32| {
            let second = kernel("b", &format!("load i8, ptr null, !range !{number}"));
            let text = format!("{}{second}!{number} = !{{i8 0, i8 {value}}}\n", kernel("a", first));
            let module = Module::read(text.as_bytes(), None, Format::Assembly).unwrap();
            module.fingerprints(&module.pieces())[1]
        };
        assert_eq!(of_second("", 0, 5), of_second("fence seq_cst", 4, 5));
        assert_ne!(of_second("", 0, 5), of_second("", 0, 6));
    }
}
