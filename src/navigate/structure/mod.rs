//! What a project is made of: its files and modules, what they hold and what they depend on.

pub mod dependencies;
pub mod files;
pub mod modules;
pub mod position;
pub mod spread;
pub mod survey;
