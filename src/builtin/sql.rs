//! Runs SQL on SQLite, which is a part of the judge's own binary.

use crate::files::{first_bytes, read_settings};
use crate::model::{Blame, MIB, OrBlame, Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Batch, Connection, MAIN_DB};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// With this and a file as its arguments, the judge's binary runs that file's statements.
pub const ARGUMENT: &str = "--internal-sql";
/// What each case's copy of the database is called in its working folder.
pub const DATABASE_FILE: &str = ".database";
const MAX_DATABASE_BYTES: u64 = 256 * MIB;
const FILE_MARK: &[u8] = b"SQLite format 3\0";
/// The statuses for a fault in the program, and for one in the case's own statements.
const PROGRAM_FAILED: i32 = 1;
const INPUT_REFUSED: i32 = 2;

type SqlFault = Box<dyn std::error::Error>;

/// The bytes of this database, or of the one that this script makes.
pub fn database_at(path: &Path) -> Result<Vec<u8>> {
    let bytes = File::open(path)
        .and_then(|file| first_bytes(file, MAX_DATABASE_BYTES + 1))
        .reading(Blame::Course, path)?;
    if bytes.len() as u64 > MAX_DATABASE_BYTES {
        bail!(
            Course,
            "{} is larger than the limit of {} MiB",
            path.display(),
            MAX_DATABASE_BYTES / MIB
        );
    }
    if bytes.starts_with(FILE_MARK) {
        return Ok(bytes);
    }
    if !path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("sql"))
    {
        bail!(
            Course,
            "{} is neither a SQLite database nor a .sql script",
            path.display()
        );
    }
    let script = read_settings(path)?;
    let make = || -> std::result::Result<Vec<u8>, SqlFault> {
        let mut database = confined(Connection::open_in_memory()?)?;
        run_script(&database, &script, &mut io::sink())?;
        Ok(database.serialize(MAIN_DB)?.to_vec())
    };
    make().reading(Blame::Course, path)
}

/// Runs the statements on standard input and then the program's, and prints the program's rows.
pub fn run(program: &Path) -> i32 {
    let set_up = || -> std::result::Result<Connection, SqlFault> {
        let database = confined(Connection::open(DATABASE_FILE)?)?;
        database.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")?;
        run_script(
            &database,
            &io::read_to_string(io::stdin())?,
            &mut io::sink(),
        )?;
        Ok(database)
    };
    let run_program = |database: Connection| -> std::result::Result<(), SqlFault> {
        let mut out = BufWriter::new(io::stdout().lock());
        run_script(
            &database,
            &String::from_utf8_lossy(&std::fs::read(program)?),
            &mut out,
        )?;
        Ok(out.flush()?)
    };
    let (status, failure) = match set_up().map(run_program) {
        Ok(Ok(())) => return 0,
        Ok(Err(failure)) => (PROGRAM_FAILED, failure),
        Err(failure) => (INPUT_REFUSED, failure),
    };
    _ = writeln!(io::stderr(), "{failure}");
    status
}

/// No statement can then open another file, as `ATTACH` and `VACUUM INTO` would.
fn confined(database: Connection) -> rusqlite::Result<Connection> {
    database.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    // As in the `sqlite3` shell that students try their work in.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, false)?;
    database.execute_batch("PRAGMA temp_store = MEMORY")?;
    super::sql_functions::add_to(&database)?;
    Ok(database)
}

fn run_script(
    database: &Connection,
    script: &str,
    out: &mut dyn Write,
) -> std::result::Result<(), SqlFault> {
    // A line such as `.headers on` is for the `sqlite3` shell, and is no SQL.
    let is_for_the_shell = |line: &&str| {
        line.strip_prefix('.')
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    let sql: String = script
        .split_inclusive('\n')
        .filter(|line| !is_for_the_shell(line))
        .collect();
    let mut as_text = database.prepare("SELECT CAST(?1 AS TEXT)")?;
    let mut statements = Batch::new(database, &sql);
    while let Some(mut statement) = statements.next().map_err(without_the_script)? {
        let columns = statement.column_count();
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next()? {
            for column in 0..columns {
                out.write_all(if column == 0 { b"" } else { b"|" })?;
                match row.get_ref(column)? {
                    ValueRef::Null => {}
                    ValueRef::Integer(number) => write!(out, "{number}")?,
                    ValueRef::Real(number) => write!(
                        out,
                        "{}",
                        as_text.query_row([number], |row| row.get::<_, String>(0))?
                    )?,
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => out.write_all(bytes)?,
                }
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

/// The library's own words quote all the rest of the script.
fn without_the_script(error: rusqlite::Error) -> SqlFault {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.into(),
        other => other.into(),
    }
}
