mod check;
mod engine;
mod exec;
mod files;
mod load;
mod model;
mod problems;
mod program;
