<programme name="Summer">
  <water valve="1" at="06:00" minutes="10"/>
  <water valve="2" at="06:20" minutes="10"/>
  <water valve="3" at="06:40" minutes="15"/>
  <water valve="2" at="19:00" minutes="10"/>
</programme>
