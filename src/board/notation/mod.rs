//! The one reader of positions. `docs/boards.md` shows each notation.
//!
//! It works in stages, and each imports only those above it.
//!
//! | stage | modules |
//! |---|---|
//! | Decode the bytes. | [`crate::text`] |
//! | Split the text into lines, and those into cells or lists. | [`lines`], [`cells`], [`prose`], [`doubt`], [`found`], [`lists`] |
//! | Let each notation say on its own whether it reads the whole input. | [`forms`] |
//! | Take the one reading that survives, or refuse. | [`choose`] |
//! | Make a board of it, or judge its answers. | [`position`], [`judge`], [`answers`] |

pub(crate) mod answers;
mod cells;
mod choose;
mod doubt;
mod forms;
mod found;
mod judge;
mod lines;
mod lists;
pub(crate) mod position;
mod prose;
