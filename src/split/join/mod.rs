//! Makes, of functions from several outputs of llc, the output that llc would give for just those functions.

mod assembly;
mod object_reader;
mod object_writer;

use super::scan::Kind;
use super::{Module, Piece};
use crate::output::Format;

/// An output, taken apart. Reading and writing give nothing for whatever they do not know.
trait Parts<'a>: Sized {
    fn read(output: &'a [u8]) -> Option<Self>;
    fn function_names(&self) -> Vec<&'a str>;
    /// Each pick is an output and the position of a function in it. `variables` is in the module's order.
    fn write(picks: &[(&Self, usize)], variables: &[&str]) -> Option<Vec<u8>>;
}

impl Module<'_> {
    /// Turns the output for some pieces into one output for each.
    /// The parts must add up to the output again, which shows that nothing in it is unknown.
    pub fn cut(&self, output: &[u8], pieces: &[&Piece]) -> Option<Vec<Vec<u8>>> {
        match self.format {
            Format::Assembly => self.cut_as::<assembly::Listing>(output, pieces),
            Format::Object => self.cut_as::<object_reader::Object>(output, pieces),
        }
    }

    pub fn join(&self, outputs: &[&[u8]]) -> Option<Vec<u8>> {
        match self.format {
            Format::Assembly => self.join_as::<assembly::Listing>(outputs),
            Format::Object => self.join_as::<object_reader::Object>(outputs),
        }
    }

    fn cut_as<'a, P: Parts<'a>>(&self, output: &'a [u8], pieces: &[&Piece]) -> Option<Vec<Vec<u8>>> {
        let (parts, variables) = (P::read(output)?, self.variables());
        let names = parts.function_names();
        let of_piece = |piece: &&Piece| {
            let positions = (0..names.len()).filter(|&position| self.holds(piece, names[position]));
            P::write(&positions.map(|position| (&parts, position)).collect::<Vec<_>>(), &variables)
        };
        let outputs = pieces.iter().map(of_piece).collect::<Option<Vec<_>>>()?;
        (self.join(&outputs.iter().map(Vec::as_slice).collect::<Vec<_>>())? == output).then_some(outputs)
    }

    /// llc goes through the functions that are visible outside, in order, and puts the callees of each before it.
    fn join_as<'a, P: Parts<'a>>(&self, outputs: &[&'a [u8]]) -> Option<Vec<u8>> {
        let outputs = outputs.iter().map(|output| P::read(output)).collect::<Option<Vec<_>>>()?;
        let mut picks = Vec::new();
        for output in &outputs {
            let mut root = usize::MAX;
            for (position, name) in output.function_names().into_iter().enumerate().rev() {
                let index = self.position(name)?;
                if !self.entities[index].says("internal") {
                    root = root.min(index);
                }
                picks.push((root, position, output));
            }
        }
        picks.sort_by_key(|&(root, position, _)| (root, position));
        P::write(
            &picks.into_iter().map(|(_, position, output)| (output, position)).collect::<Vec<_>>(),
            &self.variables(),
        )
    }

    fn variables(&self) -> Vec<&str> {
        self.entities.iter().filter(|entity| entity.kind == Kind::Variable).map(|entity| &entity.name[1..]).collect()
    }
}
