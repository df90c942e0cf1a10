from scenario import begin, end, midway, seed, show

begin()
import PIL.Image
midway(PIL.Image, "new")
import PIL.ImageDraw
import PIL.ImageOps

seed()
picture = PIL.Image.new("L", (8, 8))
PIL.ImageDraw.Draw(picture).line((0, 0, 7, 5), 200)
show(PIL.ImageOps.flip(picture).tobytes())
end()
