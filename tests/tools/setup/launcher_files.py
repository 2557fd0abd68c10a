"""Writes files as the launchers do."""

import contextlib
import sqlite3
import struct

from setup_support import make_prefix, write


def yaml_quoted(path):
    return '"' + str(path).encode("ascii", "backslashreplace").decode() + '"'


def steam_game(library, appid, steamapps="steamapps", title='Jeu \\"é\\"'):
    write(library / steamapps / f"appmanifest_{appid}.acf", f'"AppState"\n{{\n\t"name"\t\t"{title}"\n}}\n')
    return make_prefix(library / steamapps / f"compatdata/{appid}/pfx")


def launch_options(steam, options, account=1):
    """By the game's number."""
    quoted = {appid: text.replace("\\", "\\\\").replace('"', '\\"') for appid, text in options.items()}
    apps = "".join(f'"{appid}"\n{{\n"LaunchOptions" "{text}"\n}}\n' for appid, text in quoted.items())
    return write(
        steam / f"userdata/{account}/config/localconfig.vdf",
        f"UserLocalConfigStore {{ Software {{ Valve {{ Steam {{ apps {{\n{apps}}} }} }} }} }}",
    )


def binary_vdf(values):
    def entry(key, value):
        if isinstance(value, dict):
            return b"\0" + key + binary_vdf(value)
        return (
            b"\2" + key + struct.pack("<I", value)
            if isinstance(value, int)
            else b"\1" + key + value.encode() + b"\0"
        )

    return b"".join(entry(f"{key}\0".encode(), value) for key, value in values.items()) + b"\x08"


def steam_shortcuts(steam, *shortcuts, account=1):
    content = binary_vdf({"shortcuts": dict(enumerate(shortcuts))})
    return write(steam / f"userdata/{account}/config/shortcuts.vdf", content)


def lutris_game(data, config, slug, title, settings, runner="wine"):
    write(config / f"games/{slug}-1700000000.yml", settings)
    data.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(data / "pga.db")) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS games (name, slug, runner, configpath, directory)")
        database.execute(
            "INSERT INTO games VALUES (?, ?, ?, ?, NULL)", (title, slug, runner, f"{slug}-1700000000")
        )
