"""`ax-audit server`."""

import gc

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always pass this.")
def server() -> None:
    """Show findings in an editor, as they are typed.

    Speaks the Language Server Protocol on standard input and output. An editor starts it; docs/editors.md says how.
    """
    from ax_audit.server.protocol import serve

    gc.enable()
    serve()
