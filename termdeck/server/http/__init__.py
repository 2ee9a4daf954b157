"""The HTTP and WebSocket API. Only `switch` is imported while it is off.

`site` listens, and `application` takes each request through `access` to its route. A route in
`routes/` is declared once, and both its checks (`arguments`) and its description (`openapi`) come
from that declaration. A route does its work by calling commands, through `caller`.

`websocket` and `stream` send output without ever making the server wait for a slow client.
"""
