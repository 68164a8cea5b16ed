"""`--agent investigator`: a script that debugs from the data, for rows worth training on."""
