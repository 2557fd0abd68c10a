@ extern __wine_unix_call_funcs
