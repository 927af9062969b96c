//! Facts about a function in SSA form, which stay true while it is edited.

mod cfg;
mod code;
mod def_use;
mod edit;
mod idioms;
mod liveness;
mod pressure;
mod products;
mod uniformity;
mod values;

pub use cfg::Cfg;
pub use code::Code;
pub use edit::{Edit, Step};
pub use idioms::{Extraction, Placement};
pub use liveness::{Demand, Held, Liveness};
pub use pressure::Pressure;
pub use products::adds_what_a_product_feeds;
pub use uniformity::Uniformity;
pub use values::Word;
