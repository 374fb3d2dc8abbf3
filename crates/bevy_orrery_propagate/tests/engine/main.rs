//! The engine, on values that are no matrices and a relationship that is not `ChildOf`.

mod contract;
mod hostile;
mod random;
mod route;
mod scale;
mod traps;
