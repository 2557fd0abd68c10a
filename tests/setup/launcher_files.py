"""Writes files as the launchers do."""

import contextlib
import sqlite3

from setup_support import make_prefix, write


def yaml_quoted(path):
    return '"' + str(path).encode("ascii", "backslashreplace").decode() + '"'


def steam_game(library, appid, steamapps="steamapps", title='Jeu \\"é\\"'):
    write(library / steamapps / f"appmanifest_{appid}.acf", f'"AppState"\n{{\n\t"name"\t\t"{title}"\n}}\n')
    return make_prefix(library / steamapps / f"compatdata/{appid}/pfx")


def lutris_game(data, config, slug, title, settings, runner="wine"):
    write(config / f"games/{slug}-1700000000.yml", settings)
    data.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(data / "pga.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS games (name, slug, runner, configpath, directory)")
        database.execute(
            "INSERT INTO games VALUES (?, ?, ?, ?, NULL)", (title, slug, runner, f"{slug}-1700000000")
        )
