//! Hashes each piece with what it can depend on, so that an edit elsewhere in the module leaves its hash alone.
//! A front end numbers attribute groups and metadata anew after any edit, so those numbers are left out.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::scan::Kind;
use super::{Bitcode, Module, Piece};
use crate::cache::{Key, KeyBuilder};

impl Module<'_> {
    pub fn fingerprints(&self, pieces: &[Piece]) -> Vec<Key> {
        let mut covered = HashSet::new();
        let own: Vec<Key> = pieces.iter().map(|piece| self.hash(piece.functions.clone(), &mut covered)).collect();
        let is_shared = |&index: &usize| matches!(self.entities[index].kind, Kind::Variable | Kind::Other);
        let shared = self.hash((0..self.entities.len()).filter(is_shared).collect(), &mut covered);
        // What nothing mentions can still make the module invalid.
        let unused = (0..self.entities.len()).filter(|index| !covered.contains(index)).collect();
        let unused = self.hash(unused, &mut covered);
        // The text of bitcode does not show the order of uses.
        let bodies = self.bitcode.iter().flat_map(Bitcode::bodies);
        let bodies: HashMap<usize, &[u8]> = self.definitions().map(|(index, _)| index).zip(bodies).collect();
        let finish = |(piece, own): (&Piece, Key)| {
            let mut key = KeyBuilder::default();
            key.bytes([own, shared, unused].map(|key| *key.as_bytes()).as_flattened());
            piece.functions.iter().filter_map(|index| bodies.get(index)).fold(&mut key, KeyBuilder::bytes).finish()
        };
        pieces.iter().zip(own).map(finish).collect()
    }

    /// Of some entities, the declarations that they use, and the numbered entities that all those lead to.
    fn hash(&self, mut queue: Vec<usize>, covered: &mut HashSet<usize>) -> Key {
        let mentioned = queue.iter().flat_map(|&index| self.entities[index].names());
        let declarations: BTreeSet<usize> = mentioned
            .filter_map(|name| self.index.get(name).copied())
            .filter(|&index| self.entities[index].kind == Kind::Declaration)
            .collect();
        queue.extend(declarations);
        let mut numbers: HashMap<usize, usize> = HashMap::new();
        let mut text = Vec::new();
        let mut done = 0;
        while let Some(entity) = queue.get(done).map(|&index| &self.entities[index]) {
            let mut copied = 0;
            for (range, name) in entity.mentions.iter().zip(entity.names()).filter(|(_, name)| !name.starts_with('@')) {
                let Some(&index) = self.index.get(name) else { continue };
                let number = *numbers.entry(index).or_insert_with(|| {
                    queue.push(index);
                    queue.len()
                });
                text.extend(&entity.text.as_bytes()[copied..=range.start]);
                // No UTF-8 has this byte.
                text.push(0xff);
                text.extend(number.to_le_bytes());
                copied = range.end;
            }
            text.extend(&entity.text.as_bytes()[copied..]);
            done += 1;
        }
        covered.extend(queue);
        blake3::hash(&text)
    }
}
