from scenario import begin, end, midway, own, seed, show

begin()
import urllib3.util
midway(urllib3.util, "parse_url")
import requests

seed()
show(requests.Request("GET", "http://localhost/", params={"a": "b c"}).prepare().url)
own(requests.Request("POST", "http://localhost/", files={"a": b"b"}).prepare().headers["Content-Type"])
end()
